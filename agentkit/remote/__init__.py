"""A learner's code, run in the sandbox so that nothing it does can hang or harm their notebook."""
