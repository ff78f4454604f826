"""Views only draw. Text from a model or a learner stays text in every one of them."""
