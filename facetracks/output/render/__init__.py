"""Write video that browsers play: as it is (`encoding`), or with named boxes (`rendering`)."""
