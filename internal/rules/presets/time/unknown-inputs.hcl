# time_offset and time_rotating planning old timestamps while an input is unknown.
provider "hashicorp/time" {
  resource "time_offset" {
    reason = "The provider works out the timestamp as if an unknown offset were not there."

    computed { paths = [rfc3339, unix, year, month, day, hour, minute, second] }
  }

  resource "time_rotating" {
    reason = "The provider plans a timestamp although the rotation is unknown."

    computed { paths = [rotation_rfc3339, unix, year, month, day, hour, minute, second] }
  }
}
