"""The statistics, on NumPy and SciPy alone.

Ragged pools are flat arrays with integer codes (`Segments`). For fitting, pools of one size are
stacked into a batch of shape (segments, pools), so a sum over axis 0 gives one value per pool.
"""
