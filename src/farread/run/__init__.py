"""A run: its folder, the plan of its tasks, and the runner that does them."""
