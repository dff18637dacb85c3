"""Messages, from `send` through the network to a mailbox and `receive`."""
