"""The `benefit` method, which predicts each patient's absolute gain from two short scores."""
