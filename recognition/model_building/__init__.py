"""Offline fitting of the shipped model: data sets, augmentation and regression."""
