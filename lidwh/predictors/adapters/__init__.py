"""One module for each library or kind of model. Each is imported only when its model runs."""
