from aiguillage.cli import main

main(prog_name="aiguillage")
