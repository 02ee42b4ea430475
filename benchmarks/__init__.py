"""Speed and accuracy, measured. Run them with `make bench`."""
