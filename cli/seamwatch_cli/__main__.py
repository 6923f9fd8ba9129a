from seamwatch_cli.main import main

main()
