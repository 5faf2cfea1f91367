std_msgs/String object_name
ContactData[] contact_data
