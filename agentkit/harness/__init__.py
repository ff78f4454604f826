"""What the agent cannot get round. It sits outside the parts, and trusts none of them."""
