"""The capstone: a learner's own agent, the models that misbehave for it, and the referee."""
