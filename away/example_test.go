package away_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/intray-go/intray"
	"github.com/intray-go/intray/away"
)

func ExampleChannel() {
	push := away.SenderFunc(func(_ context.Context, message away.Message) error {
		// Here a host calls its push service, with message.ID as the idempotency key.
		_, err := fmt.Println(message.Digest.User.ID, "has not seen", message.Digest.Items[0].Title)
		return err
	})

	pool, err := pgxpool.New(context.Background(), "postgres:///app")
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	_, err = intray.New(pool, intray.Config{
		Channels:  []away.Channel{{Name: "push", Sender: push}},
		AwayAfter: 2 * time.Minute,
	})
	fmt.Println(err)
	// Output: <nil>
}
