"""The services that the agent is handed. They sit outside the parts, and trust none of them."""
