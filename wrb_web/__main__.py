from wrb_web.main import main

main()
