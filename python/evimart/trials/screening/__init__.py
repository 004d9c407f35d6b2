"""Importing screening decisions from the exports of Covidence, Rayyan and ASReview."""
