// Package delivery reaches people who are away, as far as their preferences allow.
package delivery
