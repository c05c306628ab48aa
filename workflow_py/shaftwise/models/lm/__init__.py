"""Networks with one hidden layer, trained by Levenberg-Marquardt."""
