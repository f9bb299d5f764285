from clustval.cli import main

main()
