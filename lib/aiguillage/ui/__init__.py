"""The Streamlit pieces that the pages are made of. No other part of the package imports Streamlit to draw."""
