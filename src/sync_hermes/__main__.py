from sync_hermes.surfaces.cli.main import main

if __name__ == "__main__":
    main()
