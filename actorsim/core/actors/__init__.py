"""What an actor is made of: attributes, motion and conditions on them."""
