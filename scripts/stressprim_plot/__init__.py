"""Plots of stressprim reports. Only the report JSON is read."""
