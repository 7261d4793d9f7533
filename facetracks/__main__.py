from facetracks.cli import main

main(prog_name="facetracks")
