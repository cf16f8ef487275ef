"""Thin Panel and Bokeh views over `limner_app.state`. Each is built once, and then updated."""
