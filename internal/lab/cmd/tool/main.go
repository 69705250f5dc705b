// Command tool prints the path of each pinned tool that its arguments name, fetching it on first use.
// With no arguments it lists the pins.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/tfshim/tfshim/internal/lab"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 1 {
		for _, tool := range lab.Tools() {
			fmt.Println(tool)
		}
		return
	}
	l, err := lab.New()
	if err != nil {
		log.Fatal(err)
	}
	for _, spec := range os.Args[1:] {
		path, err := l.Tool(spec)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
