"""Which actors match now: expressions, patterns, and the indexes behind them."""
