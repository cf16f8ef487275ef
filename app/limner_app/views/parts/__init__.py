"""What the views are made of: escaped markup, widgets, sliders and charts."""
