"""The `farread` command."""
