// Package product starts two replicas of intray or of Centrifugo, and spells the
// same work in each one's API.
package product

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/intray-go/intray/bench/internal/load"
	"github.com/intray-go/intray/bench/internal/rig"
	"github.com/intray-go/intray/bench/internal/wire"
)

// The notice that every scenario posts.
const (
	Title = "Build 42 of checkout-service failed"
	Body  = "The integration tests failed on main after 4 minutes. Open the build to see the log of the failing step."
	Link  = "/builds/42"
	Data  = `{"build":42,"branch":"main"}`

	// PageSize is how many notices a page has.
	PageSize = 20
)

// noticeFields is the notice as the inside of a JSON object.
func noticeFields(title string) string {
	return fmt.Sprintf(`"title":%q,"body":%q,"link":%q,"data":%s`, title, Body, Link, Data)
}

// Product is two running replicas.
type Product interface {
	Replicas() *Pair
	// Post stores the notice for each of the users, and tells their streams.
	Post(users ...int) wire.Call
	// Page fetches the user's newest notices, and wants a full page of them.
	Page(user int) wire.Call
	// Stream is the user's, on replica user modulo 2.
	Stream(user int) wire.Subscription
	// Stored counts the notices in the database, one for each recipient.
	Stored(context.Context) (int, error)
	Stop()
}

// Pair is where the replicas run, and the load's connections to them.
type Pair struct {
	DB   *rig.Database
	PIDs []int

	addresses []string
	clients   [load.Senders][2]wire.Client
}

// Replicas returns p, for the products that embed it.
func (p *Pair) Replicas() *Pair { return p }

// Address is that of replica n modulo 2.
func (p *Pair) Address(n int) string { return p.addresses[n%2] }

// URL is the base URL of replica n modulo 2.
func (p *Pair) URL(n int) string { return "http://" + p.Address(n) }

// Client is the worker's own connection to replica n modulo 2.
func (p *Pair) Client(worker, n int) *wire.Client {
	client := &p.clients[worker][n%2]
	client.Address = p.Address(n)
	return client
}

// Do makes a call for a turn. Workers keep to one replica, half of them to each.
func (p *Pair) Do(t *load.Turn, call wire.Call) error {
	_, err := p.Client(t.Worker, t.Worker).Do(call)
	return err
}

// Cycle builds n calls, and returns the operation that makes them in a scattered order.
func (p *Pair) Cycle(n int, build func(i int) wire.Call) load.Op {
	calls := make([]wire.Call, n)
	for i := range calls {
		calls[i] = build(i)
	}
	return func(t *load.Turn) error { return p.Do(t, calls[Scatter(t.N, n)]) }
}

// HangUp closes the load's connections, which a server would drop while idle.
func (p *Pair) HangUp() {
	for i := range p.clients {
		p.clients[i][0].Close()
		p.clients[i][1].Close()
	}
}

// Scatter visits every number below n once in n turns, far from the last.
func Scatter(turn, n int) int {
	const prime = 15_485_863
	return int(int64(turn) * prime % int64(n))
}

// UserPrefix and a number make a user's id.
const UserPrefix = "user-"

// User is the id of user n.
func User(n int) string { return UserPrefix + strconv.Itoa(n) }

// Users returns n users' numbers, from first on.
func Users(first, n int) []int {
	users := make([]int, n)
	for i := range users {
		users[i] = first + i
	}
	return users
}

func userList(users []int) string {
	ids := make([]string, len(users))
	for i, n := range users {
		ids[i] = strconv.Quote(User(n))
	}
	return "[" + strings.Join(ids, ",") + "]"
}

// CheckStored fails unless the database holds exactly the notices that the run's
// posts were acknowledged for. A post that failed may or may not be there.
func CheckStored(ctx context.Context, p Product, r load.Result, recipients int) error {
	stored, err := p.Stored(ctx)
	least := (r.WarmUps + r.Done) * recipients
	if err == nil && (stored < least || stored > least+r.Failed*recipients) {
		err = fmt.Errorf("%d notices were acknowledged, and %d are stored", least, stored)
	}
	return err
}

var secret = rand.Text() + rand.Text()

// token signs the user's HS256 JWT, with the one more claim that a product needs.
func token(user int, claim string, value any) string {
	now := time.Now()
	claims := jwt.MapClaims{"sub": User(user), "iat": now.Unix(), "exp": now.Add(time.Hour).Unix(), claim: value}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret)) // HMAC takes any key
	return signed
}
