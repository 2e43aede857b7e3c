package account

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// A mark shows that a browser has known the user's password, which spares it the
// limits that guessers use up. It is signed with the password's salted hash, so
// it holds for one user and until their password changes.
func newMark(hash string) string { return signMark(rand.Text(), hash) }

func isMark(mark, hash string) bool {
	nonce, _, _ := strings.Cut(mark, ".")
	return hmac.Equal([]byte(mark), []byte(signMark(nonce, hash))) && hash != ""
}

func signMark(nonce, hash string) string {
	mac := hmac.New(sha256.New, []byte(hash))
	mac.Write([]byte(nonce))
	return nonce + "." + hex.EncodeToString(mac.Sum(nil))
}
