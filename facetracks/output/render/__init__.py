"""Write video that browsers play (`movie`): as it is (`encoding`), or with named boxes (`rendering`)."""
