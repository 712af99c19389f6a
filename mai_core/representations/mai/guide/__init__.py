"""The default recipe's guide, and the parts that it is made of."""
