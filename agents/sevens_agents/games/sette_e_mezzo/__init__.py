"""The expert, luck model, charts and champions of Sette e Mezzo and Siete y Media."""

from pathlib import Path

from sevens_agents.games.sette_e_mezzo import strategy_charts
from sevens_agents.games.sette_e_mezzo.expert import make_expert
from sevens_agents.games.sette_e_mezzo.luck import LUCK
from sevens_agents.games.toolkit import StrategyCharts, Toolkit

TOOLKIT = Toolkit(
    expert=make_expert,
    champions=Path(__file__).with_name("champions"),
    luck=LUCK,
    charts=StrategyCharts(strategy_charts.totals, strategy_charts.choices),
)
