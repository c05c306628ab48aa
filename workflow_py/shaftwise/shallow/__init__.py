"""Networks with one hidden layer and their Levenberg-Marquardt training, without torch."""
