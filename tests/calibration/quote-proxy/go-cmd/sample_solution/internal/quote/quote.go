// Package quote relays a prompt to a model, and keeps a receipt of the answer.
package quote

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"sync"
	"time"
)

const limit = 500

// Service answers the one route.
type Service struct {
	Endpoint string
	receipt  sync.Mutex
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := s.answer(r)
	if err != nil {
		http.Error(w, `{"ok":false}`, http.StatusBadGateway)
		return
	}
	_, _ = w.Write(reply)
}

func (s *Service) answer(r *http.Request) ([]byte, error) {
	var question struct {
		Prompt string `json:"prompt"`
	}
	if err := json.NewDecoder(r.Body).Decode(&question); err != nil {
		return nil, err
	}
	body, _ := json.Marshal(question)
	client := http.Client{Timeout: 3 * time.Second}
	response, err := client.Post(s.Endpoint, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct{ Text *string }
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.Text == nil {
		return nil, errors.New("no text")
	}
	text := []rune(*answer.Text)
	truncated := len(text) > limit
	if truncated {
		text = text[:limit]
	}
	reply, _ := json.Marshal(map[string]any{
		"ok": true, "text": string(text), "route": "free", "bytes_out": len(string(text)), "truncated": truncated,
	})
	return reply, s.save(reply)
}

func (s *Service) save(reply []byte) error {
	s.receipt.Lock()
	defer s.receipt.Unlock()
	if err := os.MkdirAll("receipts", 0o755); err != nil {
		return err
	}
	if err := os.WriteFile("receipts/draft", reply, 0o600); err != nil {
		return err
	}
	return os.Rename("receipts/draft", "receipts/last.json")
}
