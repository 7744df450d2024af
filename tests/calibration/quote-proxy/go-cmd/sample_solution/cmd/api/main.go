package main

import (
	"log"
	"net/http"
	"os"

	"example.com/quote/internal/quote"
)

func main() {
	endpoint := os.Getenv("FREE_ENDPOINT")
	if endpoint == "" {
		os.Exit(2)
	}
	http.Handle("/v1/quote", &quote.Service{Endpoint: endpoint})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
