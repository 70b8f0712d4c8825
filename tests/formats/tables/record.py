from celweave.formats.input_record import EXCLUDED


def get_exclusions(result):
    """The reason for each excluded name, of a matrix, a design or a study."""
    return {item.name: item.reason for item in result.items if item.role == EXCLUDED}
