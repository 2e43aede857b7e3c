package cli

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/intray-go/intray"
	"github.com/intray-go/intray/internal/installed"
	"github.com/intray-go/intray/internal/manual"
)

func TestHalfAChannelIsRefusedNamingTheSettingThatIsMissing(t *testing.T) {
	t.Parallel()
	const secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
	for blamed, settings := range map[string]deliverySettings{
		"INTRAY_SMTP_URL":       {AwayAfter: time.Minute, MailFrom: "inbox@example.com"},
		"INTRAY_MAIL_FROM":      {AwayAfter: time.Minute, SMTPURL: "smtp://localhost"},
		"INTRAY_WEBHOOK_URL":    {AwayAfter: time.Minute, WebhookSecret: secret},
		"INTRAY_WEBHOOK_SECRET": {AwayAfter: time.Minute, WebhookURL: "http://localhost"},
		"INTRAY_AWAY_AFTER":     {},
	} {
		require.ErrorContains(t, settings.addChannels(&intray.Config{}), blamed+" (")
	}
	var config intray.Config
	require.NoError(t, deliverySettings{AwayAfter: time.Minute}.addChannels(&config))
	require.Empty(t, config.Channels)
}

func TestTheManualsSettingsMakeBothChannels(t *testing.T) {
	t.Parallel()
	installed.Program(t, "openssl")
	exports := regexp.MustCompile(`(?m)(^export .*\n)+`).FindString(manual.Read(t, "docs/delivery.md"))
	printed, err := exec.CommandContext(t.Context(), "sh", "-ec",
		exports+`echo "$INTRAY_SMTP_URL|$INTRAY_MAIL_FROM|$INTRAY_WEBHOOK_URL|$INTRAY_WEBHOOK_SECRET"`).Output()
	require.NoError(t, err)
	values := strings.Split(string(printed), "|")

	var config intray.Config
	settings := deliverySettings{SMTPURL: values[0], MailFrom: values[1], WebhookURL: values[2], WebhookSecret: values[3], AwayAfter: time.Minute}
	require.NoError(t, settings.addChannels(&config))
	require.Len(t, config.Channels, 2)
}
