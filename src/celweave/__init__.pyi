from celweave.api.cel import read_cel as read_cel
from celweave.api.coexpression import coexpression as coexpression
from celweave.api.expression import rma as rma
from celweave.api.normalization import normalize as normalize
from celweave.api.results import Results as Results
from celweave.api.results import load as load
from celweave.api.running import combine as combine
from celweave.api.running import run as run
from celweave.api.traits import gene_traits as gene_traits
from celweave.combination.result import Combined as Combined
from celweave.correlation.api import biweight_cor as biweight_cor
from celweave.correlation.api import biweight_fit as biweight_fit
from celweave.errors import InputError as InputError
from celweave.network.result import Network as Network
from celweave.workflow.bundle import snakefile as snakefile

__version__: str
