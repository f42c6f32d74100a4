"""`corpus`: what a channel's models learn from."""
