"""Figures that respond to the reader, on the site and in notebooks, with no kernel behind them."""
