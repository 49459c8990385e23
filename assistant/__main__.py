from assistant.frontends.cli import main

main()
