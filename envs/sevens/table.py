"""Where envs pickled by release 0.1.0 look for their games, whose records have since changed."""

from sevens.core.simulator import RefusedPickle

Table = RefusedPickle
