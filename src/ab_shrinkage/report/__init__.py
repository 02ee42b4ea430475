"""The HTML report. It lays out the built tables, and computes no statistic of its own."""
