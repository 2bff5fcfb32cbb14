from scgrid.cli.main import main

main()
