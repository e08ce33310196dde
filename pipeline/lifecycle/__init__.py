"""States, transitions and the decisions behind them: pure functions, no I/O."""
