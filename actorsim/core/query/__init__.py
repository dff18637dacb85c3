"""Finding actors by their attributes: expressions, patterns, and the indexes behind them."""
