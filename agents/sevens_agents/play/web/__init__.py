"""The server behind `sevens serve`, and its page in `static/`."""
