//! Levenberg-Marquardt training of networks with one hidden layer.
