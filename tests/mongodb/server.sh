# `ask 'EXPRESSION'` prints a Python expression, in which `db` is the database $DB.
ask() {
  python -c 'import os, sys, pymongo; from bson import *; from datetime import *
db = pymongo.MongoClient(os.environ["MONGO"])[os.environ["DB"]]
rows = lambda name: [*db[name].find({}, {"_id": 0}).sort("_id")]
print(eval(sys.argv[1]))' "$1"
}
