"""Everything in a site. A module offers `outputs(site)`, which lists its part and does none of the work."""
