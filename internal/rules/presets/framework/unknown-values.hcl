# "Value Conversion Error" on an input that is not known yet, in any provider built on the Plugin Framework.
provider "*" {
  resource "*" {
    reason = "The provider reads an input into a Go type that cannot hold an unknown."

    postpone { message = "Value Conversion Error: *unknown value*" }
  }
}
