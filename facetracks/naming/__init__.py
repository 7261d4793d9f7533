"""From the evidence of a show to a name and a confidence for every track. See docs/method.md."""
